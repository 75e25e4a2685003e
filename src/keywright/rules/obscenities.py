"""The obscenities and slurs that are avoided by default.

Words whose everyday sense is innocent are left out, so that ordinary stories and news can be told.
"""

import regex

_STEMS = """
arse arsehole ass asshat asshole bastard bitch blowjob bollock bullshit chink clit clusterfuck cock cocksucker coon
cunt dago darkie dickhead dildo dipshit douchebag dumbass dyke fag faggot fuck fucker fuckhead fuckwit gangbang
golliwog gook handjob honky horseshit jackass jigaboo jizz kike motherfucker negress nigga nigger paki poofter raghead
retard shemale shit shithead shithole skank slut spic squaw tit towelhead twat wank wanker wetback whore wog wop
"""
_OTHER_FORMS = """
bitching bitchy bullshitting cocksucking darky fucked fuckin fucking goddamn goddamned goddammit motherfucking piss
pissed pisses pissing pussies pussy retarded shite shitted shitting shitty slutty titties titty trannies tranny wanking
"""

OBSCENITIES = (
    *_STEMS.split(),
    *(stem + ("es" if stem.endswith(("s", "ch", "z")) else "s") for stem in _STEMS.split()),
    *_OTHER_FORMS.split(),
)

# Matched where the obscenity starts.
_INNOCENT = regex.compile(
    r"""(?<=\b(?:blue|great|coal|marsh|willow|crested|bearded|tailed)[ -])tits?\b | tit[ -]for[ -]tat\b
    | (?<=\bmaine[ ])coon | (?<=\bvan[ ]|\boffa's[ ])dyke | (?<=\bhalf[ -]|\bweather[ ])cock\b
    | cocks?[ -](?:crow|a[ -]doodle|and[ -]bull|robin|pheasant|sparrow) | pussy[ -](?:willow|cat)
    | chinks?[ ](?:of[ ](?:sun|day|moon)?light|in[ ](?:the|his|her|its|their|my|your|our)[ ]) | spic[ -]and[ -]span
    | honky[ -]tonk | squaw[ ]valley""",
    regex.IGNORECASE | regex.VERBOSE,
)


def is_innocent(text: str, start: int) -> bool:
    """Whether the listed word that starts here belongs to a harmless phrase, such as "blue tit"."""
    return _INNOCENT.match(text, start) is not None
