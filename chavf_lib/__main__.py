from chavf_lib.cli import run

if __name__ == "__main__":
    raise SystemExit(run())
