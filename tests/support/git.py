import os
import subprocess

_NO_SETTINGS = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


def git(*arguments):
    command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *arguments]
    return subprocess.run(command, check=True, capture_output=True, env=os.environ | _NO_SETTINGS).stdout


def commit_all():
    """Makes the working folder a repository."""
    git("init")
    git("add", "-A")
    git("commit", "-m", "All")
