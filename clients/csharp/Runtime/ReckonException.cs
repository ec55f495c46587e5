using System;

namespace Reckon
{
    /// <summary>The C API's <c>RECKON_ERROR_</c> values. A later library may have more.</summary>
    public enum ErrorCode
    {
        Handle = -1,
        Argument = -2,
        Token = -3,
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
        private ReckonException(int result, string detail)
            : base(Native.FromUtf8(Native.reckon_result_text(result)) + (detail == null ? "" : ": " + detail))
        {
            Code = (ErrorCode)result;
        }

        public ErrorCode Code { get; }

        /// <summary>Throws for an error. False for <c>RECKON_NONE</c>.</summary>
        internal static bool Check(int result, string detail = null) =>
            result >= 0 ? result == 0 : throw new ReckonException(result, detail);
    }
}
