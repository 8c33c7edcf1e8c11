"""What is said in the corpora of Sui, Togneri & Bennamoun (2017), from their Tables 2 and 3."""

_NAMES = ("zero", "oh", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_DIGITS = dict(zip("zo123456789", _NAMES, strict=True))
_TABLE_2 = "z123 942o 6785 123z 7856 2o94 23z1 49o2 8567 3z12 5678 o429"
_TABLE_3 = """excuse me, goodbye, hello, how are you, nice to meet you, see you, i am sorry, thank you,
    have a good time, you are welcome"""

DIGIT_STRINGS = tuple(tuple(_DIGITS[digit] for digit in string) for string in _TABLE_2.split())
PHRASES = tuple(tuple(phrase.split()) for phrase in _TABLE_3.split(","))
