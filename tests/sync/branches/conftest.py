from tests.sync.code.conftest import project

__all__ = ["project"]
