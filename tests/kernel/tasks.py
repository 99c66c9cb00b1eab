"""For drgn, which gives it `prog`: each task's id, its parent's, its name, and its open files."""

from drgn.helpers.linux.fs import for_each_file
from drgn.helpers.linux.pid import for_each_task

for task in for_each_task(globals()["prog"]):
    files = len(list(for_each_file(task)))
    print(int(task.pid), int(task.real_parent.pid), task.comm.string_().decode(), files)
