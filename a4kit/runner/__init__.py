"""Finding a student's file (`submission`), and running it in another process (`worker`)."""
