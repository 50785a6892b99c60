"""Write the tables of holidays and of other providers' prices, as importing their libraries would slow each command.

Run it with `uv run scripts/update_tables.py`. It needs `npm` too.
"""

# /// script
# dependencies = ["genai-prices", "holidays"]
# ///

import json
import re
import shutil
import subprocess
import tarfile
import tempfile
from datetime import UTC, date, datetime
from importlib.metadata import version
from pathlib import Path

import holidays
from genai_prices import data, types

TABLES = Path(__file__).resolve().parents[1] / "dshd/costs/tables"
FIRST_YEAR, YEARS_AHEAD = 2026, 3
CATALOGUE = "@earendil-works/pi-ai@1.3.0"  # The version that the newest tested DSH has.

# By DSH's name for each provider. Subscriptions have no price for a token, and endpoints in China have lists of their
# own in yuan, so neither kind is here.
SAME_NAME = "anthropic azure baseten cerebras fireworks google groq meta minimax mistral moonshotai openai openrouter"
IN_GENAI_PRICES = {name: name for name in [*SAME_NAME.split(), "together"]} | {
    "amazon-bedrock": "aws",
    "cloudflare-workers-ai": "cloudflare",
    "google-vertex": "google",
    "xai": "x-ai",
}
ONLY_IN_CATALOGUE = "ant-ling cloudflare-ai-gateway huggingface opencode radius vercel-ai-gateway xiaomi"


def pattern_of(clause: types.MatchLogic) -> str:
    """A regular expression that matches from the start of a model's name."""
    match clause:
        case types.ClauseEquals():
            return re.escape(clause.equals.lower()) + "$"
        case types.ClauseStartsWith():
            return re.escape(clause.starts_with.lower())
        case types.ClauseEndsWith():
            return f".*{re.escape(clause.ends_with.lower())}$"
        case types.ClauseContains():
            return ".*" + re.escape(clause.contains.lower())
        case types.ClauseRegex():
            return f".*?(?:{clause.regex})"
        case types.ClauseOr():
            return "|".join(map(pattern_of, clause.or_))
    return "".join(f"(?={pattern_of(part)})" for part in clause.and_)


def alternatives(clause: types.MatchLogic) -> list[types.MatchLogic]:
    is_several = isinstance(clause, types.ClauseOr)
    return [one for part in clause.or_ for one in alternatives(part)] if is_several else [clause]


def names_of(model: types.ModelInfo) -> list[object]:
    """Whole names, beginnings, and a pattern for the rest. A thousand patterns would take too long to compile."""
    clauses = alternatives(model.match)
    whole = [clause.equals.lower() for clause in clauses if isinstance(clause, types.ClauseEquals)]
    starts = [clause.starts_with.lower() for clause in clauses if isinstance(clause, types.ClauseStartsWith)]
    others = [clause for clause in clauses if not isinstance(clause, types.ClauseEquals | types.ClauseStartsWith)]
    return [whole, starts, "|".join(map(pattern_of, others))]


def row(since: date, above: int, hit: float | None, miss: float, write: float | None, output: float) -> list[object]:
    """Some lists give a tier as above 199,999 tokens, and others as above 200,000."""
    threshold = above + 1 if above % 1000 == 999 else above
    return [since.isoformat(), threshold, miss if hit is None else hit, miss, write or miss, output]


def amount_above(price: object, tokens: int) -> float | None:
    if isinstance(price, types.TieredPrices):
        price = [price.base, *(tier.price for tier in price.tiers if tier.start <= tokens)][-1]
    return None if price is None else float(price)


def dated_rows(model: types.ModelInfo) -> list[list[object]]:
    rows = []
    for dated in model.prices if isinstance(model.prices, list) else [types.ConditionalPrice(prices=model.prices)]:
        names = ("cache_read_mtok", "input_mtok", "cache_write_mtok", "output_mtok")
        prices = [getattr(dated.prices, name, None) for name in names]
        tiers = {tier.start for price in prices if isinstance(price, types.TieredPrices) for tier in price.tiers}
        since = dated.constraint.start_date if dated.constraint else date(1970, 1, 1)
        if prices[1] is not None and prices[3] is not None:
            rows += [row(since, above, *(amount_above(one, above) for one in prices)) for above in sorted({0, *tiers})]
    return rows


def from_genai_prices(name: str) -> list[list[object]]:
    providers = {provider.id: provider for provider in data.providers}
    sources = [name, *(providers[name].fallback_model_providers or ())]
    models = [model for source in sources if source != "deepseek" for model in providers[source].models]
    return [[*names_of(model), dated_rows(model)] for model in models]


def from_catalogue(package: tarfile.TarFile, name: str) -> list[list[object]]:
    by_api = json.load(package.extractfile(f"package/dist/providers/data/{name}.json"))
    found = []
    for model in (model for models in by_api.values() for model in models.values()):
        if model.get("cost", {}).get("input", 0) > 0:
            rows = [
                row(
                    date(1970, 1, 1),
                    tier.get("inputTokensAbove", 0),
                    tier["cacheRead"] or None,
                    *(tier[key] for key in ("input", "cacheWrite", "output")),
                )
                for tier in [model["cost"], *model["cost"].get("tiers", ())]
            ]
            found.append([[model["id"].lower()], [], "", rows])
    return found


def main() -> None:
    today = datetime.now(UTC).date()
    providers = {name: from_genai_prices(source) for name, source in IN_GENAI_PRICES.items()}
    with tempfile.TemporaryDirectory() as folder:
        packing = subprocess.check_output([shutil.which("npm"), "pack", "--json", CATALOGUE], cwd=folder)
        [packed] = json.loads(packing)
        with tarfile.open(Path(folder, packed["filename"])) as package:
            providers |= {name: from_catalogue(package, name) for name in ONLY_IN_CATALOGUE.split()}
    source = f"genai-prices {version('genai-prices')} (Pydantic) and {CATALOGUE}, both MIT"
    tables = [
        f'"{name}": [\n' + ",\n".join(json.dumps(model, separators=(",", ":")) for model in models) + "\n]"
        for name, models in sorted(providers.items())
    ]
    head = f'{{"source": "{source}", "date": "{today}", "providers": {{\n'
    (TABLES / "providers.json").write_text(head + ",\n".join(tables) + "\n}}\n", "utf-8", newline="\n")

    days = sorted(holidays.China(years=range(FIRST_YEAR, today.year + YEARS_AHEAD + 1)))
    calendar = {"source": f"holidays {version('holidays')}, MIT", "days": list(map(str, days))}
    (TABLES / "holidays.json").write_text(json.dumps(calendar, indent=0) + "\n", "utf-8", newline="\n")


main()
