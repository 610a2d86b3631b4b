"""The two failures that are not bugs."""


class InputError(ValueError):
    """A mistake in what the user gave. The message names the cause and the remedy."""


class Declined(Exception):
    """An explainer cannot serve this model. The other explainers still run."""


def brief(error: BaseException) -> str:
    """A library's error as one line, to quote inside a message of ours."""
    text = " ".join(str(error).split()) or type(error).__name__
    return text.rstrip(".") if len(text) <= 240 else text[:240] + "..."
