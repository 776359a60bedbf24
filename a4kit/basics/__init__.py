"""What any part may need: files, text and colours."""
