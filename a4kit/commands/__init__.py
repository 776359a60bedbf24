"""The subcommands of `a4`. Each imports its work late, so that `--help` is instant."""
