"""From a submission to its score: secret cases, confined workers, and one grader a core."""
