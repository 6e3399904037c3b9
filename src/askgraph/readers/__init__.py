"""Reading graphs and questions from files."""
