"""What the trainer needs to know about each model. A new model is one file and one table row."""

from pydantic import ValidationError

from camfrn_ros.errors import TrainingError, explain
from camfrn_training.recipe import Recipe
from camfrn_training.tasks.base import Task
from camfrn_training.tasks.camfrn import CamfrnTask
from camfrn_training.tasks.otgan import OtganTask
from camfrn_training.tasks.realtime import RealtimeTask

TASKS: dict[str, type[Task]] = {"realtime": RealtimeTask, "camfrn": CamfrnTask, "otgan": OtganTask}


def check_stages(recipe: Recipe, task: type[Task]) -> None:
    multiple, least = task.crop_limits
    for name, staged in recipe.by_stage().items():
        if name not in task.stages:
            known = ", ".join(filter(None, task.stages)) or "none"
            raise TrainingError(f"recipe {recipe.name}: the stages of {recipe.task} are {known}")
        crops = staged.data.crop + (staged.data.final_crop if staged.schedule.final_share else ())
        if any(side % multiple or side < least for side in crops):
            raise TrainingError(
                f"recipe {recipe.name}: a crop's sides must be multiples of {multiple}, "
                f"and {least} or more"
            )


def build_task(recipe: Recipe, *, pretrained: bool) -> Task:
    """`pretrained` is false when the weights will be replaced, so that nothing is downloaded."""
    if recipe.task not in TASKS:
        raise TrainingError(f"unknown task {recipe.task!r}; the tasks are {', '.join(TASKS)}")
    check_stages(recipe, TASKS[recipe.task])
    try:
        return TASKS[recipe.task](recipe, pretrained=pretrained)
    except ValidationError as error:
        raise TrainingError(f"recipe {recipe.name}: {explain(error)}") from error
    except (OSError, RuntimeError) as error:
        raise TrainingError(f"recipe {recipe.name}: cannot load an encoder: {error}") from error
