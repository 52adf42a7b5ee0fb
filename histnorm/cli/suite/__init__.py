"""The researcher's commands. They work in a folder that has the workflow and its config."""
