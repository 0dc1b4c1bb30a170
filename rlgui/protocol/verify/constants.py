"""The tuned numbers of the default verifier. docs/methods.md says what each part is for."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Constants:
    """It is stored with each session. Margins and weights are in log odds of an impostor."""

    # The matcher.
    shrinkage: float = 0.25  # of the whitening, at least
    neighbours: int = 16  # references in a local centre
    sharpness: float = 3.0  # their weights fall with this power of the squared distance
    rivals: int = 3  # the nearest others, with whom the person is compared
    rival_sharpness: float = 4.0  # the power by which the very nearest of them counts most
    farthest_rival: float = 1.4  # as a multiple of how far rivals usually lie
    rival_weight: float = 5.0
    own_weight: float = 2.0
    tree_weight: float = 0.9
    pooled_samples: int = 8  # for which everyone's deviations count, beside the person's own
    strangers: int = 2000  # the latest refused samples that were like nobody enrolled
    clearly_nearer: float = 0.7  # the ratio of distances from which a sample is put down to someone

    # The forest.
    terminal_depth: int = 6
    cohort: int = 400  # samples of others, against which a tree is grown
    mass_step: float = 8.0  # that an increase or a decrease adds
    regrow_every: int = 32  # learned samples
    regrow_trees: int = 5
    haste: int = 128  # the samples that an answer counts for, if it shows the model wrong

    # The calibration.
    least_people: int = 5  # with fewer, the stand-ins are generated
    generated_offset: float = 1.0  # of those, in a person's own deviations
    thin_evidence: float = 3.5  # it grows by this over the references, and over the features
    first_gap: float = 3.6  # deviations of the stand-ins, by which owners are assumed to lie below
    balance: float = 2.0  # false accepts for each false reject, as rates
    most_strangers: float = 0.2  # the share of the stand-ins who may pass

    # Learning.
    references: int = 150  # enrolled, and as many again that were learned unconfirmed
    answered: int = 50  # kept with a Yes, and as many with a No
    unlearned: int = 80  # kept after a refusal, and as many that were only seen
    sure_margin: float = 1.5  # past which a claim is learned from without an answer
    trusted_weight: float = 0.85  # the least with which an answer is remembered
    undone: int = 6  # nearby samples whose roles one answer can reverse
    retreat: float = 0.3  # of the way to an impostor who got in, past which learning is undone

    # The policy.
    leash: float = 6.0  # the most by which unconfirmed references can lower the evidence
    probation_days: float = 0.8  # before an unconfirmed reference can lower it
    probation_slack: float = 0.7  # by which it can even so, where refused owners get no Yes
    suspicion_weight: float = 8.0
    suspicion_reach: float = 0.7  # how much farther than the owner a known impostor still counts
    suspicion_days: float = 4.0
    retry_seconds: float = 900.0  # within which a claim is another try by the same source
    missing_weight: float = 10.0  # for a sample with no values at all

    # Samples from one source.
    near_copy: float = 0.12  # of the usual distance between two of a person's samples
    copy_by_chance: float = 1e-9  # and at most so likely between honest samples
    one_source: float = 1.3  # their scatter, against one person's
    run: int = 3  # the claims before one that it is compared with
    many_refusals: int = 10  # samples, from which a source keeps failing

    # Operators.
    owner_slips: float = 0.02  # the share of an owner's claims that look like a stranger's
    operator_slips: float = 0.03  # the share of answers in which anyone errs, or breaks a habit
    few_refusals: float = 0.15  # up to this share of claims, all the refused may be owners
    run_by_chance: float = 0.3  # that a refused impostor is like the one before
    operator_changes: float = 0.001  # the chance, at each answer, that an operator's ways change
    model_changes: float = 0.05  # and that the model begins or ceases to fail

    # The gate.
    prompt_cost: float = 0.05  # in errors
    first_credit: float = 3.0  # prompts in hand at the start
    reserve: float = 4.0  # below which it is pickier
    most_credit: float = 20.0
    wary_checks: int = 3  # one prompt in so many is a spot check, while an operator is unknown
    usual_checks: int = 20


DEFAULTS = Constants()
