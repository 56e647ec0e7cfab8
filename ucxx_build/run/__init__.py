"""From a Plan to Results."""
