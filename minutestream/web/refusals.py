"""Each refusal as a status and one sentence."""

from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection

from minutestream.errors import ConflictError, ForbiddenError, InputError, NotFoundError

MEANINGS = {
    400: "The input is refused, and nothing of it is stored",
    401: "The token is missing, unknown, expired or revoked",
    403: "The token's role may not do this, or the request came from another site",
    404: "There is none, or none that this token may see",
    409: "Someone has changed it since it was read. Read it again",
    413: "The request is too large",
    429: "Too many requests. See Retry-After",
    503: "The store, the broker or a model is away. It is safe to try again",
}
_STATUSES: dict[type[InputError], int] = {ForbiddenError: 403, NotFoundError: 404, ConflictError: 409}


class Refusal(BaseModel):
    error: str


def response_to(_: HTTPConnection, error: Exception) -> JSONResponse:
    status, text, headers = 503, str(error), None
    match error:
        case HTTPException():
            status, text, headers = error.status_code, error.detail, error.headers
        case RequestValidationError():
            first = error.errors()[0]
            status, text = 400, f"{'.'.join(map(str, first['loc']))}: {first['msg']}."
        case InputError():
            status = _STATUSES.get(type(error), 400)
    return JSONResponse({"error": text.encode(errors="replace").decode()}, status, headers)
