"""`make migration NAME=…`, in a Postgres cluster of its own that is deleted afterwards."""

import os
import sys
from tempfile import TemporaryDirectory

from ci.schema.writing import write
from jarvis_cli.failure import reported
from jarvis_core import packaged
from jarvis_core.direct import database
from jarvis_core.local import cluster, spine

if __name__ == "__main__":
    with reported(), TemporaryDirectory(prefix="jarvis-") as home:
        os.environ["JARVIS_HOME"] = home
        try:
            # A whole spine would apply the migration that is still being written.
            state = cluster.start(cluster.plan().save())
            with database(state.database_url("admin", "postgres")) as connection:
                print(*write(connection, packaged.folder("migrations"), sys.argv[1]), sep="\n")
        finally:
            spine.down(delete=True)
