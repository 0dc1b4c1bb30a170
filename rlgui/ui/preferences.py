"""The operator's choices, kept from one start to the next."""

import json
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from platformdirs import user_config_path

from rlgui.errors import InputError
from rlgui.files import replacing
from rlgui.protocol.dqn import Device
from rlgui.protocol.profile import Profile
from rlgui.protocol.records import OPERATOR
from rlgui.protocol.verify.settings import Settings
from rlgui.ui.theme import Theme

_RECENT_WORKSPACES = 6


@dataclass
class Preferences:
    budget: float = Settings.budget
    profile: Profile = Profile.DEFAULT
    device: Device = Device.AUTO
    pause_on_prompt: bool = False
    sound: bool = False  # with a notification
    theme: Theme = Theme.SYSTEM
    workspaces: list[str] = field(default_factory=list)  # most recent first
    operator: str = OPERATOR
    port: int = 0  # on which to serve doors; 0 does not
    keys: dict[str, str] = field(default_factory=dict)
    model_folded: bool = False
    layout: dict[str, str] = field(default_factory=dict)  # the window's size, and its panes'

    @classmethod
    def load(cls) -> tuple["Preferences", str | None]:
        """A damaged file is set aside, and gives the defaults with a warning."""
        if not (path := _path()).exists():
            return cls(), None
        with suppress(OSError, ValueError, OverflowError, TypeError, AttributeError):
            stored = json.loads(path.read_bytes())
            defaults = vars(cls())
            loaded = cls(**{k: type(v)(stored.get(k, v)) for k, v in defaults.items()})
            texts = *loaded.workspaces, *loaded.keys.values(), *loaded.layout.values()
            in_range = 0 <= loaded.budget <= 1 and 0 <= loaded.port < 2**16
            if in_range and all(isinstance(text, str) for text in texts):
                return loaded, None
        with suppress(OSError):
            path = path.rename(path.with_suffix(f".damaged-{time.time():.0f}.json"))
        return cls(), f"The settings could not be read, so the defaults apply. They are in {path}."

    def save(self) -> None:
        # Preferences that cannot be kept still hold for this run.
        with suppress(InputError), replacing(_path()) as draft:
            draft.write_text(json.dumps(asdict(self), indent=2), encoding="utf-8")

    def remember(self, workspace: Path) -> None:
        others = [known for known in self.workspaces if known != str(workspace)]
        self.workspaces = [str(workspace), *others][:_RECENT_WORKSPACES]
        self.save()


def _path() -> Path:
    return user_config_path("rlgui", appauthor=False) / "preferences.json"
