/* Native frames for Python to call through. */
int relay(int (*callback)(void));

int relay(int (*callback)(void))
{
    volatile int result = callback(); // No tail call, which would leave no frame.
    return result;
}
