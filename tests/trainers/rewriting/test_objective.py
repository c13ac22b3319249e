from dataclasses import replace

import pytest
import torch

from stylegauge.trainers.models.rewriter import Rewriter, RewriterConfig, Sentence, to_sentence
from stylegauge.trainers.settings import resolve
from stylegauge.trainers.systems import SYSTEMS
from stylegauge.trainers.systems.gru import GruSettings
from stylegauge.trainers.systems.gru.objective import LOSSES, Networks, Pass, loss_weights
from stylegauge.trainers.systems.gru.structure import (
    NounLanguageModel,
    find_nouns,
    soft_noun_distance,
)
from stylegauge.trainers.systems.gru.training import temperature

ROWS, STYLES = [[3, 4, 5, 6, 7, 8], [9], [5, 5, 10]], torch.tensor([0, 1, 1])
SETTINGS = GruSettings(content_size=12, word_dropout=0.0, word_slips=0.0, gumbel=False)
SETTINGS = replace(SETTINGS, detach_end=False)  # so that every gradient is the true one


@pytest.fixture(params=[True, False], ids=["tied", "untied"])
def networks(request):
    torch.manual_seed(0)
    config = RewriterConfig(11, 8, 12, 4, 6, dropout=0.0, tie_output=request.param)
    networks = Networks(Rewriter(config), SETTINGS)
    networks.language_model = NounLanguageModel(torch.arange(11) > 3, 8, 12).requires_grad_(False)
    return networks.double()


def gradients(networks, weights, rows=ROWS, styles=STYLES):
    networks.zero_grad()
    values = networks(to_sentence(rows), styles, weights, 0.7)
    values["loss"].backward()
    flat = {
        name: torch.cat(
            [
                (torch.zeros_like(p) if p.grad is None else p.grad).flatten()
                for p in part.parameters()
            ]
        )
        for name, part in networks.parts().items()
    }
    return values, flat


@pytest.mark.parametrize(
    ("loss", "reached"),
    [
        ("L_ae", {"E", "G"}),
        ("L_c", {"E", "G"}),
        ("L_z", {"G"}),
        ("L_Dz", {"E"}),
        ("L_cos", {"G"}),
        ("L_cos_other", {"G"}),
        ("L_lm", {"G"}),
        ("L_pos", {"G"}),
        ("D", {"D"}),
        ("D_z", {"D_z"}),
    ],
)
def test_a_loss_reaches_exactly_its_networks_with_its_true_gradient(networks, loss, reached):
    values, found = gradients(networks, {loss: 1.0})
    assert {name for name, gradient in found.items() if gradient.any()} == reached
    for name in reached:
        parameters = list(networks.parts()[name].parameters())
        start = torch.nn.utils.parameters_to_vector(parameters).detach()
        torch.nn.utils.vector_to_parameters(
            start + 1e-7 * found[name] / found[name].norm(), parameters
        )
        rise = gradients(networks, {loss: 1.0})[0][loss] - values[loss]
        torch.nn.utils.vector_to_parameters(start, parameters)
        assert rise / 1e-7 == pytest.approx(found[name].norm().item(), rel=1e-3)


def test_together_each_loss_still_keeps_to_its_networks(networks):
    weights = loss_weights(
        SYSTEMS["sae_discriminator"].losses + SYSTEMS["structured"].losses, SETTINGS
    )
    assert set(weights) == set(LOSSES)
    alone = [gradients(networks, {name: weight})[1] for name, weight in weights.items()]
    for name, gradient in gradients(networks, weights)[1].items():
        torch.testing.assert_close(gradient, sum(found[name] for found in alone))


@pytest.mark.parametrize(("loss", "direction"), [("L_Dz", 1), ("D_z", -1)])
def test_the_encoder_raises_what_the_discriminator_lowers(networks, loss, direction):
    weight = {loss: loss_weights(SYSTEMS["discriminator"].losses, SETTINGS)[loss]}
    before = gradients(networks, weight)[0][loss]
    torch.optim.SGD(networks.parameters(), lr=0.01).step()
    assert direction * (gradients(networks, weight)[0][loss] - before) > 0


def test_the_architectures_are_the_papers_table():
    paper = resolve(GruSettings, "paper")
    baseline = {"L_ae": 1, "L_c": 0.1, "L_z": paper.lambda_z, "D": 1, "D_z": 1}
    adversary, cosines = {"L_Dz": -0.5}, {"L_cos": 3000, "L_cos_other": 3000}
    assert loss_weights(SYSTEMS["baseline"].losses, paper) == baseline
    assert loss_weights(SYSTEMS["discriminator"].losses, paper) == baseline | adversary
    assert loss_weights(SYSTEMS["sae"].losses, paper) == baseline | cosines
    assert (
        loss_weights(SYSTEMS["sae_discriminator"].losses, paper) == baseline | adversary | cosines
    )
    # Tian et al. weigh L_c, L_lm and L_pos as 2 : 0.5 : 0.1, and have no L_z.
    assert loss_weights(SYSTEMS["structured"].losses, paper) == pytest.approx(
        {"L_ae": 1, "L_c": 2 / 20, "L_lm": 0.5 / 20, "L_pos": 0.1 / 20, "D": 1, "D_z": 1}
    )
    assert [temperature(step, 10) for step in range(0, 10, 2)] == [1, 0.5, 0.25, 0.125, 0.0625]


def test_the_soft_sentence_becomes_the_greedy_one(networks):
    model = networks.rewriter
    content = model.encoder(to_sentence(ROWS))
    greedy, cold, warm = (model.decode(content, STYLES, tau) for tau in (0, 1e-6, 1))
    assert torch.equal(cold.mask, greedy.mask)
    torch.testing.assert_close(cold.words, torch.nn.functional.one_hot(greedy.words, 11).double())
    assert warm.words.max() < 0.9


def test_padding_changes_no_loss(networks):
    weights, x = dict.fromkeys(LOSSES, 1.0), to_sentence(ROWS)
    batched = networks(x, STYLES, weights, 0.7)
    padded = networks(
        Sentence(*(torch.nn.functional.pad(t, (0, 4)) for t in x)), STYLES, weights, 0.7
    )
    alone = [networks(to_sentence([row]), STYLES[[n]], weights, 0.7) for n, row in enumerate(ROWS)]
    for name in LOSSES:
        torch.testing.assert_close(padded[name], batched[name])
        torch.testing.assert_close(sum(values[name] for values in alone) / 3, batched[name])


@pytest.mark.parametrize(
    ("source", "output", "expected"),
    [
        ([3, 4, 5], [5, 3, 4], 0),
        ([3, 4], [3, 5], 5),
        ([4], [5, 6], 5 * 2),  # the closest pair, times 1 + |1 - 2| / 1
        ([4, 5], [6, 6], 5),  # the two closest of 10, 10, 5 and 5
        ([4, 5], [4, 3], (100 / 3) ** 0.5 / 2),  # half of the nouns are lost
        ([4, 5], [3], (100 / 3) ** 0.5),
        ([3], [4], 0),
    ],
)
def test_the_soft_noun_distance_of_hard_words_is_the_one_by_hand(source, output, expected):
    # Words 4, 5 and 6 are nouns, 5 apart on a line: their mean squared distance is 100 / 3.
    vectors = torch.tensor([[9.0, 9]] * 4 + [[0, 0], [3, 4], [6, 8]])
    words, mask = to_sentence([output])
    soft = Sentence(torch.nn.functional.one_hot(words, 7).float(), mask)
    found = soft_noun_distance(to_sentence([source]), soft, torch.arange(7) > 3, vectors)
    assert found.item() == pytest.approx(expected, abs=1e-5)


def test_l_lm_is_the_mean_over_steps_of_the_soft_words_cross_entropy(networks):
    q, x, style = networks.language_model, to_sentence([[4, 5, 3]]), torch.tensor([1])

    def cost(first_word):
        return q(Sentence(first_word[None, None], torch.tensor([[True]])), x, style)

    costs = torch.stack([cost(torch.tensor(word)) for word in range(11)])
    assert (-costs).exp().sum().item() == pytest.approx(1)
    soft = torch.arange(11.0).double().softmax(0)
    assert cost(soft).item() == pytest.approx((soft @ costs).item())
    assert q(x, x, style) != q(x, x, 1 - style)
    assert q(x, x, style) == q(x, to_sentence([[3, 3, 5, 4]]), style)  # the same nouns
    assert q(x, x, style) != q(x, to_sentence([[4, 6, 3]]), style)


def test_the_nouns_of_a_vocabulary():
    words = ["[PAD]", "[UNK]", "[END]", "the", "pizza", "was", "cold", "waiters", "smiled"]
    found = find_nouns([[3, 4, 5, 6], [3, 7, 8], [3, 1, 8]], words)
    assert [word for word, is_noun in zip(words, found, strict=True) if is_noun] == [
        "pizza",
        "waiters",
    ]


def test_no_gradient_reaches_the_last_token_of_a_soft_sentence(networks):
    networks.settings = replace(SETTINGS, detach_end=True)
    words, mask = Pass(networks, to_sentence(ROWS), STYLES, 0.7).transferred
    last = mask.sum(dim=1) - 1
    assert last[0] > 0
    for place, is_reached in ((0, True), (last[0], False)):
        weight = networks.rewriter.generator.bias.weight
        (gradient,) = torch.autograd.grad(words[0, place, 3], weight, retain_graph=True)
        assert gradient.any() == is_reached


def test_shrinking_z_fools_no_discriminator_that_standardises(networks):
    shared, z = Pass(networks, to_sentence(ROWS), STYLES, 0.7), torch.randn(8, 12).double()
    for standardises in (False, True):
        networks.standardises_z = standardises
        alike = torch.allclose(shared.guessed_styles(z), shared.guessed_styles(z / 50), atol=1e-5)
        assert alike == standardises
