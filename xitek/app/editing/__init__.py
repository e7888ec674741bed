"""What an interactive editor needs: a study as a form, a sheet as sentences, and quick scoring."""
