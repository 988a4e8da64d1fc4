"""Settings as flags, which may stand before or after any command. Passwords are left out: others could see them."""

from minutestream.errors import InputError

SETTINGS = {
    "--home": ("FOLDER", "Where the embedded store is kept."),
    "--tenant": ("NAME", "Whose meetings these are."),
    "--user": ("NAME", "Who acts, as recorded in each event."),
    "--timezone": ("ZONE", "For times typed without a zone."),
    "--model": ("NAME", "A chat model: local, or PROVIDER/NAME as in ollama/qwen3:8b."),
    "--encoder": ("FOLDER", "A folder from `models fetch`."),
    "--heads": ("FOLDER", "Classifiers that you have trained."),
    "--kafka": ("HOST:PORT", "Bootstrap servers; by default, no broker."),
    "--clickhouse": ("URL", "A server; by default, the embedded store."),
}
# These are explained in docs/operating.md, docs/context.md, docs/models.md, docs/privacy.md, docs/tools.md,
# docs/incidents.md, docs/routing.md, docs/api.md and docs/transcripts.md.
FURTHER = """
    --partitions --topic-prefix --idle-seconds --metrics --output-encoding --schema-registry
    --kafka-tls --kafka-ca-file --kafka-cert-file --kafka-key-file --kafka-sasl --kafka-user
    --clickhouse-user --clickhouse-ca-file
    --tiers --window --context-strategy --compact-at --compact-to --compaction --summary-seconds --retention-days
    --people --permissions --default-role --smtp --channels --mcp-servers --outside-tools --allowed-hosts
    --run-seconds --calls-per-minute --currency --services --recovery-minutes --watch-seconds
    --skills --explore-share --explore-per-day --whisper --speech-language --requests-per-minute --encoder-precision
""".split()
_SWITCHES = ("--kafka-tls",)

SETTINGS_HELP = "\n".join(
    [
        "\b\nSettings, each also a MINUTESTREAM_ variable and a key in minutestream.toml:",
        *(f"  {f'{flag} {value}':20}{meaning}" for flag, (value, meaning) in SETTINGS.items()),
        "\n\b\nFor workers, brokers, servers, chat models and tools:",
        *(f"  {' '.join(FURTHER[start : start + 4])}" for start in range(0, len(FURTHER), 4)),
    ]
)


def split_settings(arguments: list[str]) -> tuple[dict[str, str], list[str]]:
    """The settings by name, and the other arguments."""
    settings, others = {}, []
    remaining = iter(arguments)
    for argument in remaining:
        flag, equals, value = argument.partition("=")
        if argument == "--":
            others += [argument, *remaining]
        elif flag not in (*SETTINGS, *FURTHER):
            others.append(argument)
        elif (given := value if equals else "true" if flag in _SWITCHES else next(remaining, None)) is None:
            raise InputError(f"{flag} needs a value.")
        else:
            settings[flag.removeprefix("--").replace("-", "_")] = given
    return settings, others
