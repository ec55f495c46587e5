using System;

namespace Reckon
{
    /// <summary>What a call into the library came to. Errors are negative.</summary>
    public enum Result
    {
        Ok = 0,
        None = 1,
        BadHandle = -1,
        BadArgument = -2,
        BadToken = -3,
        NotPlaying = -4,
        NotFound = -5,
        Full = -6,
        Socket = -7,
        Transport = -8,
        Internal = -9,
        Differs = -10,
    }

    /// <summary>A call that could not be carried out. A lost connection is not one: it is a status.</summary>
    public sealed class ReckonException : Exception
    {
        internal ReckonException(Result result, string detail)
            : base(Native.FromUtf8(Native.reckon_result_text(result)) + (detail == null ? "" : ": " + detail))
        {
            Result = result;
        }

        public Result Result { get; }

        internal static Result Check(Result result, string detail = null) =>
            result >= Result.Ok ? result : throw new ReckonException(result, detail);
    }
}
