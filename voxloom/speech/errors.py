"""The errors that a user can put right."""


class VoxloomError(Exception):
    """A fault in the input or the set-up. Its message says what, where and what to do."""


class ConflictError(VoxloomError):
    """Someone else changed the thing first, and nothing was overwritten."""


class BadFileError(VoxloomError):
    """One file cannot be used; work on other files can go on."""

    def __init__(self, file: object, cause: str) -> None:
        super().__init__(file, cause)
        self.file = str(file)
        self.cause = cause

    @classmethod
    def unopened(cls, file: object, error: OSError) -> "BadFileError":
        return cls(file, f"it cannot be opened ({error.strerror}); check its place and permissions")

    def __str__(self) -> str:
        return f"{self.file}: {self.cause}"
