from random import Random

import pytest
import tiny_models

from keywright import Writer
from keywright.engines.pytorch.model import Model
from keywright.writing.sampling import sample_texts
from keywright.writing.settings import SampleSettings


def test_sampling_enforces_nothing_and_says_so():
    writer = Writer(tiny_models.network("llama"), tiny_models.tokenizer())
    result = writer.story(["lighthouse"], words=10, method="sample", seed=3)
    assert (result.method, result.satisfied, result.faults[0].rule) == ("sample", False, "keyword")
    assert writer.story(["lighthouse"], words=10, method="sample", seed=3).text == result.text
    assert writer.story(["lighthouse"], words=10, method="sample", seed=4).text != result.text


@pytest.mark.parametrize("kind", ["gpt2", "bart"])
@pytest.mark.parametrize("settings", [SampleSettings(), SampleSettings(temperature=0, beams=3, no_repeat_ngram=2)])
def test_a_row_of_a_batch_equals_the_same_row_alone(kind, settings):
    model = Model(tiny_models.network(kind), tiny_models.tokenizer())
    prompts = [[5, 6, 7, 8, 9], [300], [20, 30, 40]]
    together = sample_texts(model, prompts, settings, 12, [Random(row) for row in range(3)])
    assert all(together)
    assert together == [sample_texts(model, [prompts[row]], settings, 12, [Random(row)])[0] for row in range(3)]
