"""From downloads, folders and git repositories to nbgrader's submitted/ folder."""
