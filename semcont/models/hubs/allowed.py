"""Which published models a shared server downloads."""

from fnmatch import fnmatchcase

from semcont.core.limits import limits
from semcont.models.hubs.names import published


def listed() -> list[str]:
    """Their names or patterns."""
    allowed = limits()
    return [published(name) or name for name in allowed.models.split(",") if name] if allowed else ["*"]


def is_allowed(name: str) -> bool:
    return any(fnmatchcase(name.lower(), pattern.lower()) for pattern in listed())
