from evaluation.conftest import keywright  # noqa: F401
