"""The entry point; see darn_jobs.py. Python compiles this file at every start, so it is short."""

import gc
import sys

if __name__ == "__main__":
    gc.disable()
    import darn_cache
    darn_cache.use([word[len("cache="):] for word in sys.argv[:sys.argv.index("--")]
                    if word.startswith("cache=")])
    import darn_jobs
    darn_jobs.main()
