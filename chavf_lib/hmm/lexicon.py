"""Words as strings of phones, each an HMM of three states (Ahmad et al. 4.1, Fig. 4)."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from chavf_lib.errors import ChavfError
from chavf_lib.hmm.model import word_units

PHONE_STATES = 3


@dataclass(frozen=True)
class Lexicon:
    """A pronunciation dictionary, which builds words from phone HMMs (Ahmad et al. 4.1, lesson 10).

    Parameters
    ----------
    entries : mapping of str to tuple of str
        The phones of each word. No word may be spelt like a phone, so write words in lower case.

    Examples
    --------
    >>> lexicon = Lexicon({"no": ("N", "OW"), "oh": ("OW",)})
    >>> lexicon.spell(["oh", "no"])
    ('OW', 'N', 'OW')
    >>> units = lexicon.units(["oh", "no"])
    >>> units["OW"], units["no"]
    ((8, 9, 10), (5, 6, 7, 8, 9, 10))
    """

    entries: Mapping[str, tuple[str, ...]]

    def __post_init__(self) -> None:
        if not all(self.entries.values()) or self.entries.keys() & set(self.spell(self.entries)):
            raise ChavfError("each word of a lexicon needs phones, and a name that no phone has")

    def spell(self, words: Iterable[str]) -> tuple[str, ...]:
        """Return the phones of `words`, in order."""
        try:
            return tuple(phone for word in words for phone in self.entries[word])
        except KeyError as error:
            raise ChavfError(f"the lexicon does not have {error}") from None

    def units(self, words: Iterable[str]) -> dict[str, tuple[int, ...]]:
        """Number the states of silence and of the monophones of `words`, and list each word's states too."""
        vocabulary = sorted(set(words))
        units = word_units(dict.fromkeys(self.spell(vocabulary), PHONE_STATES))
        return units | {w: tuple(s for phone in self.entries[w] for s in units[phone]) for w in vocabulary}
