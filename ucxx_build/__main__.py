"""The `ucxx-build` command, and `python -m ucxx_build`."""

import gc


def main() -> None:
    # Imports make many objects and no garbage; looking for it takes a tenth of a short run.
    gc.set_threshold(100_000)
    from ucxx_build.tasks import program

    try:
        program.main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    main()
