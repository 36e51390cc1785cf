import numpy as np
import pytest
import torch
from pytorch_tabnet.tab_network import TabNetNoEmbeddings

from crlmrad.models.neural import tabnet
from crlmrad.models.search import auc

PARAMETERS = {
    "width": 8,
    "steps": 2,
    "gamma": 1.3,
    "lambda_sparse": 1e-3,
    "learning_rate": 0.05,
    "max_epochs": 40,
}


@pytest.fixture
def trained(planted):
    """Our network after a few epochs, and the library's unaltered one with the same weights."""
    ours = tabnet.build(PARAMETERS, 12, seed=0)
    list(tabnet.epochs(ours, PARAMETERS | {"max_epochs": 5}, planted(80, 12), seed=0))
    theirs = TabNetNoEmbeddings(
        12,
        2,
        n_steps=2,
        n_independent=1,
        n_shared=1,
        virtual_batch_size=tabnet.MAX_BATCH,
        group_attention_matrix=torch.eye(12),
    )
    theirs.load_state_dict(ours.state_dict())
    return ours, theirs


# In batches of the largest size, 257 rows would leave one over, which the library cannot normalise.
@pytest.mark.parametrize(("rows", "least_auc"), [(120, 0.75), (tabnet.MAX_BATCH + 1, 0.9)])
def test_tabnet_learns(planted, rows, least_auc):
    predictor, _ = tabnet.fit_tabnet(PARAMETERS, planted(rows, 10), planted(60, 10, 1), seed=0)
    new = planted(500, 10, 2)
    assert auc(new.outcome, predictor.risk(new.x)) > least_auc


def test_the_exported_predictor_is_the_librarys_network(trained, planted):
    ours, theirs = trained
    x = planted(50, 12, 1).x
    logits, _ = theirs.eval()(torch.tensor(x, dtype=torch.float32))
    expected = logits.softmax(1)[:, 1].detach()
    assert expected.std() > 0.05
    np.testing.assert_allclose(tabnet.export(ours).risk(x), expected, atol=1e-5)


def test_the_shortcuts_leave_the_gradients_as_they_are(trained, planted):
    x = torch.tensor(planted(50, 12, 1).x, dtype=torch.float32)
    gradients = []
    for network in trained:
        network.zero_grad()
        logits, entropy = network(x)
        (logits.square().mean() + entropy).backward()
        parts = [part.grad.ravel() for part in network.parameters() if part.grad is not None]
        gradients.append(torch.cat(parts))
    np.testing.assert_allclose(*gradients, atol=1e-4)


def test_the_steps_are_those_of_torchs_adam():
    ours, theirs = (torch.linspace(-1, 2, 7).requires_grad_() for _ in range(2))
    step, optimiser = tabnet._adam(0.05), torch.optim.Adam([theirs], 0.05, fused=True)
    for _ in range(20):
        ours.grad, theirs.grad = ours.detach().sin(), theirs.detach().sin()
        step([ours])
        optimiser.step()
    assert torch.equal(ours, theirs)
    assert not torch.equal(ours, torch.linspace(-1, 2, 7))
