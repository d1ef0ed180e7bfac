"""The `inkmol` command with the fake model. Workers import this script too, and so use it as well."""

import fakes

import inkmol.reader.api
from inkmol.cli import main

inkmol.reader.api.load_recogniser = fakes.load_recogniser

if __name__ == "__main__":
    main()
