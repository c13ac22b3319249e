"""Why `quality` cannot decide, and what would give a verdict."""

from dataclasses import dataclass

from stylegauge.studies.audit.results import AuditWarning

# The code of each is that of a warning, and a reason under a comparison's `withheld`.
OBSTACLES = (
    *("no_judge", "judge_untested", "judge_fails", "not_english", "models_unavailable"),
    *("name_taken", "metric_misleads"),
)


@dataclass(frozen=True)
class Obstacle:
    """`cause` is a sentence, and `cure` an instruction that begins in lower case."""

    code: str
    cause: str
    cure: str

    def warning(self, withholds: bool) -> AuditWarning:
        """It withholds nothing where people's ratings or the user's own axes decide."""
        cure = f"For a verdict, {self.cure}" if withholds else self.cure[0].upper() + self.cure[1:]
        return {"code": self.code, "system": None, "message": f"{self.cause} {cure}."}
