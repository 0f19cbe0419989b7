"""What users ask for. Each job is whole in its own folder, with its command."""
