import numpy as np
import pytest
from oracles import small_tagger
from sklearn.base import clone, is_classifier
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_predict, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import estimator_checks, estimator_html_repr
from sklearn.utils.validation import check_is_fitted

import sklearn_senna as senna
from sklearn_senna import SennaTagger

REQUIRED = {
    "EnsembleTagger": [[("a", SennaTagger())]],
    "FunctionFeature": [len],
    "FunctionTagger": [len],
    "LLMTagger": [["DRUG"], "some-model"],
    "HubTagger": ["model"],
    "GazetteerFeature": [["Tarn"]],
    "InterpolatedLanguageModel": [[("a", senna.NGramLanguageModel())]],
    "TaggerFeature": [SennaTagger()],
    "TransformerFeature": ["encoder"],
    "VectorizerFeature": [FunctionTransformer()],
}
ESTIMATORS = [name for name in senna.__all__ if hasattr(getattr(senna, name), "fit")]
ESTIMATORS.remove("TaggerPipeline")  # whose parameters are those of scikit-learn's own Pipeline


@pytest.mark.parametrize(
    "check",
    [
        "check_no_attributes_set_in_init",
        "check_parameters_default_constructible",
        "check_get_params_invariance",
        "check_set_params",
        "check_estimator_repr",
        "check_estimator_cloneable",
        "check_do_not_raise_errors_in_init_or_set_params",
        "check_valid_tag_types",
    ],
)
@pytest.mark.parametrize("name", ESTIMATORS)
def test_checks_that_need_no_numeric_data(name, check):
    getattr(estimator_checks, check)(name, getattr(senna, name)(*REQUIRED.get(name, ())))


def test_arguments_are_stored_unchanged(tagger):
    arguments = {name: object() for name in SennaTagger().get_params()}
    assert vars(SennaTagger(**arguments)) == arguments
    assert repr(tagger) == repr(clone(tagger))
    assert repr(tagger) == "SennaTagger(hidden_layer_sizes=64, max_iter=12, random_state=0)"
    assert all("SennaTagger" in estimator_html_repr(one) for one in (tagger, clone(tagger)))
    assert not is_classifier(tagger)
    check_is_fitted(tagger)
    assert not hasattr(clone(tagger), "classes_")


def add_lengths(X):
    return [[{"word": word, "length": len(word)} for word in sentence] for sentence in X]


@pytest.mark.slow
def test_grid_search_over_a_pipeline_in_two_processes(sample):
    X, y = sample
    pipeline = make_pipeline(FunctionTransformer(add_lengths), small_tagger(max_iter=6))
    grid = {"sennatagger__learning_rate_init": [1e-7, 0.03]}
    search = GridSearchCV(pipeline, grid, cv=2, n_jobs=2, error_score="raise").fit(X, y)
    assert search.best_params_ == {"sennatagger__learning_rate_init": 0.03}
    assert list(map(len, search.predict(X))) == list(map(len, X))


def test_cross_validation_on_ragged_tags(sample):
    X, y = sample
    splits = {"cv": GroupKFold(2), "groups": np.arange(len(X)) // 10}
    results = cross_validate(
        small_tagger(max_iter=4), X, y, return_estimator=True, return_indices=True, **splits
    )
    predicted = cross_val_predict(small_tagger(max_iter=4), X, y, **splits)
    assert (results["test_score"] > 0).all()
    for fitted, held in zip(results["estimator"], results["indices"]["test"], strict=True):
        assert predicted[held].tolist() == fitted.predict([X[index] for index in held]).tolist()
