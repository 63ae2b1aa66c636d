"""What is shown, described once for every renderer."""
