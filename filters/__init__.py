"""The commands: arguments, streams, progress and exit status. One module each."""
