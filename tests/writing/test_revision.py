from keywright.rules.checking import Rules
from keywright.rules.guard import Guard
from keywright.rules.layout import Layout
from keywright.rules.parsing import parse_request
from keywright.writing.candidate import Candidate
from keywright.writing.revision import Finished, next_revision, pause_for_jam

PIECES = ["We", " ran", ".", " It", " was", " late", " and", " so", " violin", " fell", " down", "."]


def finished(surprisals, blind=None):
    """The text of PIECES, each of which cost half a nat unless it is named."""
    guard = Guard(Layout(Rules(parse_request({"keywords": ["violin"]}))), (10, 10))
    candidate = Candidate(guard.start())
    for piece in PIECES:
        progress, log_prob = guard.advance(candidate.progress, piece.encode()), -surprisals.get(piece, 0.5)
        candidate = Candidate(progress, parent=candidate, log_prob=log_prob, weight=candidate.weight + log_prob)
        if piece == " violin":
            candidate.arriving, candidate.blind_log_prob = 1, blind and -blind
    return Finished(candidate, 0.0)


def test_a_text_that_flows_is_left_alone():
    assert next_revision(finished({}), [], most=4) is None


def test_a_jammed_keyword_is_tried_from_the_sentence_before_it_then_from_further_back():
    text = finished({" violin": 6, " fell": 5})
    revision = next_revision(text, [], most=4)
    assert revision.root.progress.text == "We ran."
    assert not revision.worth_following(revision.jam)
    assert revision.worth_following(finished({}).candidate.parent)
    assert next_revision(text, [revision], most=4).root.progress.text == ""
    assert next_revision(text, [revision], most=1) is None
    assert next_revision(text, [], most=1, free=1) is None


def test_a_search_pauses_once_when_every_candidate_has_just_jammed_a_keyword():
    jammed, flowing = (finished(costs).candidate.parent for costs in ({" violin": 12}, {}))
    pause = pause_for_jam([jammed, jammed], [], most=2, free=0)
    assert (pause.leader, pause.revision.root.progress.text) == (jammed, "We ran.")
    assert pause_for_jam([jammed, flowing], [], most=2, free=0) is None
    assert pause_for_jam([jammed], [pause.revision], most=2, free=0) is None
    assert pause_for_jam([jammed], [], most=0, free=0) is None


def test_a_keyword_that_only_the_prompt_makes_likely_is_jammed():
    assert next_revision(finished({}, blind=18), [], most=1).root.progress.text == "We ran."
    assert next_revision(finished({}, blind=8), [], most=1) is None


def test_a_clipped_ending_is_tried_from_ever_further_back():
    text, tried = finished({".": 5}), []
    while revision := next_revision(text, tried, most=0):
        tried.append(revision)
    assert [revision.root.progress.text for revision in tried] == ["We ran.", ""]
