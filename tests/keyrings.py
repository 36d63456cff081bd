"""A keyring that leaves the system’s alone."""

from contextlib import contextmanager

import keyring
from keyring.backend import KeyringBackend


class MemoryKeyring(KeyringBackend):
    priority = 0

    def __init__(self):
        super().__init__()
        self.kept = {}

    def get_password(self, service, username):
        return self.kept.get((service, username))

    def set_password(self, service, username, password):
        self.kept[service, username] = password

    def delete_password(self, service, username):
        del self.kept[service, username]


@contextmanager
def own_keyring():
    before = keyring.get_keyring()
    keyring.set_keyring(MemoryKeyring())
    try:
        yield keyring.get_keyring()
    finally:
        keyring.set_keyring(before)
