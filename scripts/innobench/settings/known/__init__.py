"""Every setting. To add one, append it to the `SETTINGS` of a module here, or add a module with such a list."""

import importlib
import pkgutil

from innobench.settings.unit import Setting

TOPICS = [
    importlib.import_module(f"{__name__}.{name}")
    for name in sorted(module.name for module in pkgutil.iter_modules(__path__))
]
SETTINGS: dict[str, Setting] = {setting.name: setting for topic in TOPICS for setting in topic.SETTINGS}
