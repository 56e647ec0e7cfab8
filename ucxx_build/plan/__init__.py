"""From settings, phase definitions and a checkout to a Plan."""
