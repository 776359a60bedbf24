"""From scores and marks to final grades, and to the files and pages that carry them."""
