"""How a job ended, in plain words."""


def why_it_failed(exit_code: int, signal: int) -> str:
    if signal:
        return f"The job was ended by signal {signal}."
    return f"The job ended with exit code {exit_code}." if exit_code else "The job failed."
