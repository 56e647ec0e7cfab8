"""What every floor needs: errors, files, signals, the console and masking."""
