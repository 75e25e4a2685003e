"""Telling a model's answer from its reasoning, where the server has left both in the reply."""

import re

_THOUGHT = r"(?:seed:)?(?:think(?:ing)?|thoughts?|reasoning|analysis|reflection|scratchpad)"
_ANSWER = r"(?:final(?:_answer)?|answer|response|solution)"
_CHANNEL = r"(?:<\|start\|>assistant)?<\|channel\|>"  # gpt-oss's


def _opening(name: str) -> str:
    return rf"<\|?(?:begin_of_|start_)?{name}\|?>"


def _closing(name: str) -> str:
    return rf"<\|?(?:/|end_of_|end_){name}\|?>"


# Those without brackets are what is left of a channel's marks once a server has dropped the special tokens,
# or what `ollama run` prints.
_MARKS = {
    "thought": [
        _opening(_THOUGHT),
        r"\[THINK\]|◁think▷|<\|channel>",
        rf"{_CHANNEL}(?:analysis|commentary)",
        r"(?-i:\A(?:analysis(?=[A-Z])|thought\n|Thinking\.\.\.\r?\n))",
    ],
    "after_thought": [_closing(_THOUGHT), r"\[/THINK\]|◁/think▷|<channel\|>|\n\.\.\.done thinking\."],
    "answer": [
        _opening(_ANSWER),
        rf"{_CHANNEL}final[^\n]{{,40}}?<\|message\|>|assistantfinal|\[BEGIN FINAL RESPONSE\]",
    ],
    "end": [_closing(_ANSWER), r"<\|(?:end|return|im_end|eot_id)\|>|<end_of_turn>|<turn\|>|\[END FINAL RESPONSE\]"],
}
_MARK = re.compile("|".join(f"(?P<{kind}>{'|'.join(marks)})" for kind, marks in _MARKS.items()), re.IGNORECASE)
_FOLDED = re.compile(r'\A<details type="reasoning".*?(?:</details>|\Z)', re.DOTALL)  # as Open WebUI copies it


def without_reasoning(content: str) -> str:
    content = _FOLDED.sub("", content.strip())
    kept: list[str] = []
    state, start = "answer", 0
    for mark in _MARK.finditer(content):
        if state in ("answer", "after_thought"):
            kept.append(content[start : mark.start()])
        # A chat template may open the thought itself, and then the reply shows only where it ends.
        if mark.lastgroup == "answer" or (mark.lastgroup == "after_thought" and state != "thought"):
            kept.clear()
        state, start = str(mark.lastgroup), mark.end()
    if state in ("answer", "after_thought"):
        kept.append(content[start:])
    return "".join(kept).strip()
