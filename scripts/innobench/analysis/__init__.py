"""What a result directory says. None of it needs Nix."""
