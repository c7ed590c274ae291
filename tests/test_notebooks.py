from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
# Added to a notebook's own parameters, so that it trains for seconds.
SHORTER = """
settings = [setting for setting in settings if not setting.startswith(("budget=", "seed="))]
settings += ["budget=smoke", "budget.samples=8", "data.images=10", "figures=false", "wandb.mode=disabled"]
"""


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_and_shows_every_figure(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in cells), "Clear the outputs before committing."
    for cell in cells:
        if "parameters" in cell.metadata.get("tags", []):
            cell.source += SHORTER

    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()

    drawing = [cell for cell in cells if ".draw_" in cell.source]
    assert drawing
    assert all("image/png" in cell.outputs[-1].data for cell in drawing)
