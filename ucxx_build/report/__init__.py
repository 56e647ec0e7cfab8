"""What people and programs are told: terminal, logs, JSON, JUnit and diagnosis."""
