"""Where things live: bundled tables, the data folder and the user's own folder."""

import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs

APP = "jp-enterprise-query"
INDEX_NAME = "enterprises.db"

_PACKAGE = Path(__file__).parent
_IN_CHECKOUT = not (_PACKAGE / "bundled").is_dir()
_BUNDLE = _PACKAGE.parent.parent if _IN_CHECKOUT else _PACKAGE / "bundled"


def bundled(relative: str) -> Path:
    """A file that ships with the product, by its path in the repository."""
    return _BUNDLE / relative


def bundled_table(name: str) -> list[list[str]]:
    """The rows of a tab-separated table in `data/`, without its # comments."""
    lines = bundled(f"data/{name}").read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines if line and line[0] != "#"]


def user_home() -> Path:
    """The folder that the platform gives this product for one user's data."""
    return platformdirs.user_data_path(APP, appauthor=False)


def user_cache() -> Path:
    """The folder that the platform gives this product for what can be made again."""
    return platformdirs.user_cache_path(APP, appauthor=False)


def expanded(path: Path | str) -> Path:
    """With ~ as the home folder. As in a shell, ~name stays as it is if there is no such user."""
    return Path(os.path.expanduser(path))


def relative_path(path: Path, start: Path) -> str:
    """With / on every system. On another drive it is absolute."""
    try:
        return Path(os.path.relpath(path, start)).as_posix()
    except ValueError:
        return path.absolute().as_posix()


def file_edition(path: Path) -> tuple[int, ...]:
    """What changes when a file is replaced or written."""
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns


def default_data() -> Path:
    return _BUNDLE / "data" if _IN_CHECKOUT else user_home() / "data"


def pack_beside(companies: Path) -> Path:
    return companies.with_name(f"{companies.name}.pack")


@dataclass(frozen=True)
class DataFolder:
    """A corpus, its durable state and its index."""

    companies: Path
    state: Path
    db: Path

    @classmethod
    def at(cls, root: Path | str, db: Path | str | None = None) -> "DataFolder":
        root = expanded(root).absolute()
        return cls(root / "companies", root / "state", Path(db or root / INDEX_NAME))

    @classmethod
    def of(cls, folder: "DataFolder | Path | str") -> "DataFolder":
        return folder if isinstance(folder, DataFolder) else cls.at(folder)

    def create(self) -> None:
        """A new folder is its owner's alone. One that the user made stays as open as they chose."""
        if self.root == _BUNDLE / "data":  # a checkout's, whose tables are for everyone
            self.state.mkdir(0o700, exist_ok=True)
            self.companies.mkdir(0o700, exist_ok=True)
        self.root.mkdir(0o700, parents=True, exist_ok=True)
        self.state.mkdir(exist_ok=True)

    @property
    def file_mode(self) -> int:
        """The permissions of a new index or pack: it is open to those who may enter `state`."""
        return self.state.stat().st_mode & 0o666

    @property
    def root(self) -> Path:
        return self.state.parent

    @property
    def pack(self) -> Path:
        return pack_beside(self.companies)

    @property
    def unindexed(self) -> Path:
        """A marker, there from an import's first write until the index has caught up."""
        return self.state / "unindexed"

    @property
    def raw(self) -> Path:
        return self.root / "_raw"


def named_folder(variable: str) -> Path | None:
    value = os.environ.get(variable)
    return expanded(value).absolute() if value else None


def personal_folder() -> Path:
    return named_folder("COMPANY_USER_DIR") or user_home() / "personal"


def make_private(folder: Path) -> Path:
    """Create a folder that only its owner can enter. One that exists is left as it is."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def bundled_skill() -> Path:
    return bundled(f"skill/{APP}")
