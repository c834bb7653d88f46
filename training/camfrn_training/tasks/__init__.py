"""What the trainer needs to know about each model. A new model is one file and one table row."""

from pydantic import ValidationError

from camfrn_ros.errors import TrainingError, explain
from camfrn_training.recipe import Recipe
from camfrn_training.tasks.base import Task
from camfrn_training.tasks.realtime import RealtimeTask

TASKS: dict[str, type[Task]] = {"realtime": RealtimeTask}


def build_task(recipe: Recipe, *, pretrained: bool) -> Task:
    """`pretrained` is false when the weights will be replaced, so that nothing is downloaded."""
    if recipe.task not in TASKS:
        raise TrainingError(f"unknown task {recipe.task!r}; the tasks are {', '.join(TASKS)}")
    try:
        return TASKS[recipe.task](recipe, pretrained=pretrained)
    except ValidationError as error:
        raise TrainingError(f"recipe {recipe.name}: {explain(error)}") from error
