"""`files/` holds what version 0.1.0 (commit e7c168f) really wrote. Every later version must open it unchanged."""

import shutil
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def released_files(own_folders, tmp_path):
    shutil.copytree(Path(__file__).with_name("files"), tmp_path, dirs_exist_ok=True)
