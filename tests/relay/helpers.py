def list_attempts(result):
    return [(a.engine, a.key_number, a.outcome) for a in result.attempts]
