"""What is known of an English word before any text is read."""

_GENERAL = """
able according across actually ago almost along already also although always among another anybody anymore anyone
anything around ask away back bad become begin behind beside best better beyond big bit call cannot come could day
decide despite dr eager either else end enough etc even eventually ever every everybody everyone everything feel felt
finally find first get give go good great happen happy hello hey hour however inside instead keep kind know last late
later leave let like little long look lot love luckily make many may maybe might minute moment month morning mr mrs ms
much must near need neither never new next nice night nobody none nothing notice often oh okay old one onto others
outside people per please put quickly realize really right said say see seem several shall since somebody someone
something soon start still suddenly sure take tell thing think though three throughout time today together toward
towards try turn two unfortunately unless upon us use via want way week well went whatever whenever whether whole whose
within without would year yes yesterday yet
"""
_NUMBERS = """
four five six seven eight nine ten eleven twelve fifteen twenty thirty forty fifty sixty seventy eighty ninety hundred
thousand million billion
"""

GENERAL_WORDS = frozenset(_GENERAL.split())  # they could be in a text about anything
NUMBER_WORDS = frozenset(_NUMBERS.split())
STOP_WORD_NAMES = frozenset({"Don", "May", "Will", "IT", "US", "WHO"})  # in lower case these say nothing
