import json

import pytest

from gpr_lightning import UserError
from gpr_lightning.evaluation.survey_files import Listed, read_list
from gpr_lightning.evaluation.survey_scores import score_survey


def test_a_worked_example():
    known = [Listed("a", 10, 12, 3), Listed("a", 20, 33, 3), Listed("b", 40, 41), Listed("a", 50, 52, 7)]
    found = [
        Listed("a", 10.1, 12.3, 3.2),
        Listed("a", 20.3, 28, 3, confidence=0.9),  # the larger part of a split defect
        Listed("a", 28, 33, 3),  # its smaller part
        Listed("a", 40, 41, 3),  # the wrong class
        Listed("a", 50, 52, 3),  # the wrong interface
        Listed("a", 50, 52, 7, source="another road"),
    ]
    scores = score_survey(found, known, length_m=500, period_ns=1.3)
    assert (scores["recall"], scores["false_alarms_per_km"], scores["split_or_doubled"]) == (0.5, 8, 1)
    assert (scores["median_start_error_m"], scores["median_end_error_m"]) == pytest.approx((0.2, 2.65))
    assert scores["class_recall"] == {"a": 2 / 3, "b": 0}
    assert [defect["start_m"] for defect in scores["missed"]] == [40, 50]


def test_a_sound_road_has_false_alarms_but_no_recall():
    scores = score_survey([Listed("a", 1, 2)], [], length_m=250, period_ns=1)
    assert (scores["recall"], scores["false_alarms_per_km"]) == (None, 4)


def test_the_model_and_its_finished_list_score_the_same(tools, survey, predicted, capsys):
    results = []
    for arguments in (("model.safetensors", survey), (predicted, survey.with_name("true_defects.csv"))):
        tools.run("evaluate", *arguments, "--json")
        results.append(json.loads(capsys.readouterr().out))
    assert results[0]["recall"] > 0.5
    assert results[0]["simulated"]
    for key in ("recall", "false_alarms_per_km", "length_km", "missed"):
        assert results[0][key] == (
            pytest.approx(results[1][key], rel=1e-3) if "km" in key else results[1][key]
        )


@pytest.mark.parametrize(
    "text",
    [
        "class,start_m,end_m\nseepage,1203.5,1205\n",
        "\ufeffRoad 7, cores\r\n\r\nEnd (m), Class ,Start (m),notes\r\n1205, seepage ,1203.5,wet\r\n,,,\r\n",
        "class;start_m;end_m\nseepage;1205;1203,5\n",
        "class\tstart_m\tend_m\nseepage\t1203.5\t1205\n",
    ],
)
def test_a_list_is_read_as_people_save_it(tmp_path, text):
    (path := tmp_path / "known.csv").write_bytes(text.encode())
    assert [defect[:3] for defect in read_list(path)] == [("seepage", 1203.5, 1205)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("kind,from,to\nseepage,1,2\n", "no heading row"),
        ("class,start_m,end_m\nseepage,1,5,2,5\n", "line 2: has more cells"),
        ("class;start_m;end_m\nseepage;1,203;1205.5\n", "line 2: '1,203' is not a number"),
        ("class,start_m,end_m\nseepage,,2\n", "line 2: '' is not a number"),
        ("class,start_m,end_m\nvoid,1,2\n", "--rename"),
        ("class,start_m,end_m\nseepage,5001,5002\n", "runs from 0 to 300"),
        ("class,start_m,end_m,source\nseepage,1,2,other.rd3\n", "write one of: survey.rd3"),
    ],
)
def test_a_doubtful_list_is_refused(tools, predicted, tmp_path, text, message):
    (path := tmp_path / "known.csv").write_text(text)
    with pytest.raises(UserError, match=message):
        tools.run("evaluate", predicted, path)
